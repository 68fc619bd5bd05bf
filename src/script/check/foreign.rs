//! What other tools call the things that tapline does.

/// Their words, in lower case and without underscores, and ours.
const WORDS: [(&[&str], &str); 34] = [
    (&["click", "tapon", "touch", "taptext", "tapxy", "tapwhenready", "clickon", "点击"], "tap"),
    (&["doubletapon", "doubleclick"], "double_tap"),
    (&["longpresson", "longclick", "longtap", "长按"], "long_press"),
    (&["inputtext", "sendkeys", "type", "input", "write", "输入"], "type_text"),
    (&["settext", "setvalue", "erasetext", "cleartext", "enter"], "fill"),
    (
        &[
            "assertvisible",
            "asserttextexists",
            "assertexists",
            "waitfor",
            "waitforelement",
            "waitforelementappear",
            "extendedwaituntil",
            "see",
            "verify",
            "shouldsee",
        ],
        "expect",
    ),
    (&["assertnotvisible", "asserttextnotexists", "waitgone", "waitforelementdisappear", "expectnot"], "expect_gone"),
    (&["assert", "asserttrue"], "expect_that"),
    (&["asserteq", "assertequal", "assertequals"], "expect_equal"),
    (&["launchapp", "appstart", "startapp", "openapp", "activateapp", "open", "start", "启动"], "launch"),
    (&["restartapppkg"], "restart_app"),
    (&["appstop", "killapp", "forcestop", "terminateapp", "closeapp"], "stop_app"),
    (&["clearstate", "appclear"], "clear_data"),
    (&["opendeeplink", "openurl", "deeplink"], "open_link"),
    (&["presskey", "keyevent", "presskeycode"], "press"),
    (&["goback", "pressback", "返回"], "back"),
    (&["gohome", "resethomescreen"], "home"),
    (&["scrolluntilvisible", "scrollto", "scrollintoview"], "scroll_to_find"),
    (&["scroll", "swipeup", "swipedown", "swipeleft", "swiperight", "swipeext", "滑动"], "swipe"),
    (&["takescreenshot", "screenshotsave", "snapshot", "截图"], "screenshot"),
    (&["sleep", "pause", "delay", "等待"], "wait"),
    (&["findelement", "getbytext", "locator", "element"], "find_text"),
    (&["findtextlist", "findelements"], "find_all"),
    (&["isvisible", "isdisplayed"], "exists"),
    (&["byid", "resourceid", "getbytestid"], "id"),
    (&["textcontains"], "containing"),
    (&["check", "uncheck", "toggle"], "set_checked"),
    (&["unlockdevice"], "unlock"),
    (&["logcatwaitfor", "logcatfind", "assertlogcatcontains"], "expect_log"),
    (&["assertlogcatnotcontains"], "expect_no_log"),
    (&["waitforactivity", "assertactivity"], "expect_activity"),
    (&["setorientation"], "rotate"),
    (&["getenv", "env"], "secret"),
    (&["println", "log", "echo", "打印"], "print"),
];

pub fn ours(theirs: &str) -> Option<&'static str> {
    let plain = theirs.to_lowercase().replace('_', "");
    WORDS.iter().find(|(words, _)| words.contains(&plain.as_str())).map(|(_, ours)| *ours)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_word_that_is_offered_exists() {
        for (_, ours) in super::WORDS {
            assert!(ours == "print" || crate::actions::catalog::function(ours).is_some(), "{ours}");
        }
    }
}
