"""The form of conformance.rhai in GTK 3, with a menu, a dialog and some misbehaviour."""

import os
import subprocess
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

window = Gtk.Window(title=sys.argv[1], default_width=500, default_height=640)
page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, margin=10)
status = Gtk.Label(label="Nobody yet")
name = Gtk.Entry(placeholder_text="Name")
password = Gtk.Entry(placeholder_text="Password", visibility=False)
greetings = []


def button(label, action):
    made = Gtk.Button(label=label, sensitive=action is not None)
    made.connect("clicked", lambda _: action())
    return made


def row(*widgets):
    box = Gtk.Box(spacing=6)
    for widget in widgets:
        box.add(widget)
    return box


def greet():
    greetings.append(name.get_text())
    status.set_text(f"Hello {len(greetings)}, {name.get_text()}, with {len(password.get_text())}")


def ask():
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Really?", buttons=Gtk.ButtonsType.YES_NO)
    status.set_text("Agreed" if dialog.run() == Gtk.ResponseType.YES else "Refused")
    dialog.destroy()


def give_the_focus_away(_):
    if name.get_text() == "away":
        subprocess.run(["swaymsg", "[title=Other] focus"], check=True)


name.connect("changed", give_the_focus_away)
switch = Gtk.Switch()
switch.connect("notify::active", lambda *_: status.set_text(f"Newsletter is {'on' if switch.get_active() else 'off'}"))
sizes = Gtk.ComboBoxText()
for size in ("Small", "Medium", "Large"):
    sizes.append_text(size)
sizes.set_active(0)
sizes.connect("changed", lambda _: status.set_text(f"Size {sizes.get_active_text()}"))
rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for number in range(1, 41):
    rows.add(button(f"Row {number}", lambda number=number: status.set_text(f"Chose Row {number}")))
scrolled = Gtk.ScrolledWindow(vexpand=True, child=rows)
crash = button("Crash", lambda: GLib.timeout_add(100, os.abort))
buttons = row(button("Greet", greet), button("Locked", None), button("Ask", ask), crash, sizes)
for part in (status, buttons, name, password, row(Gtk.Label(label="Newsletter"), switch), scrolled):
    page.add(part)
window.add(page)
window.show_all()
Gtk.main()
