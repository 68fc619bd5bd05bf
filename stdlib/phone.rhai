// Android's settings. Each change is read back, and is undone when the script ends, however it ends.

/// The phone's model name.
fn model() {
    shell(["getprop", "ro.product.model"]).trim()
}

/// Android's API level as a number: 34 for Android 14.
fn api_level() {
    number(shell(["getprop", "ro.build.version.sdk"])).to_int()
}

/// Skips the script on a phone whose API level is lower than this.
fn require_api(level) {
    let actual = api_level();
    if actual < level {
        skip(`needs API level ${level}, and this phone has ${actual}`);
    }
}

/// A setting from the table "system", "secure" or "global", as text. One that is not set is "null".
fn setting(table, name) {
    if !["system", "secure", "global"].contains(table) {
        throw `The table must be "system", "secure" or "global", not "${table}"`;
    }
    shell(["settings", "get", table, name]).trim()
}

/// Changes a setting until the script ends.
fn change(table, name, value) {
    change_from(table, name, value, "null");
}

/// Turns Android's three kinds of animation off.
fn animations_off() {
    for name in ["window_animation_scale", "transition_animation_scale", "animator_duration_scale"] {
        // Deleting one of these would leave the animation off until the phone restarts.
        change_from("global", name, 0, "1");
    }
}

/// Sets the size of text: 1 is normal, and 1.3 is large.
fn font_scale(scale) {
    if scale < 0.25 || scale > 5 {
        throw `The font scale must be from 0.25 to 5, not ${scale}`;
    }
    change_from("system", "font_scale", scale, "1.0");
}

/// Keeps the screen on while the phone has power from a charger, USB or a wireless pad.
fn stay_awake() {
    change_from("global", "stay_on_while_plugged_in", 7, "0");
}

/// `usual` is what to leave behind if the setting was not set, and "null" deletes it again.
private fn change_from(table, name, value, usual) {
    let before = setting(table, name);
    if before == "null" {
        before = usual;
    }
    let undo = if before == "null" { ["settings", "delete", table, name] } else { ["settings", "put", table, name, before] };
    cleanup(|| { shell(undo); });

    shell(["settings", "put", table, name, `${value}`]);
    let after = setting(table, name);
    if after != `${value}` {
        throw `The phone did not take the setting ${name}: it is ${after}, not ${value}`;
    }
}
