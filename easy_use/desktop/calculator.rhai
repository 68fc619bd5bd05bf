// Multiplies in gnome-calculator, on sway or Hyprland.
//   tapline run easy_use/desktop/calculator.rhai --device desktop
launch("calculator");
for key in ["1", "2", "×", "3", "4", "="] {
    tap(key);
}
expect("408");
