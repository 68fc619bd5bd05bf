//! What the user is told when no device can be used: the cause, the next step and the exit code.

use crate::support::{Launch, PASSES, Workspace};

fn with_script(workspace: &Workspace) -> &Workspace {
    workspace.write("tests/a.rhai", PASSES);
    workspace
}

#[test]
fn with_no_adb_the_message_says_how_to_get_it() {
    let workspace = Workspace::new();
    for line in ["run tests/a.rhai", "run tests", "devices", "doctor", "tap OK"] {
        let ended = with_script(&workspace).tapline(line).env("PATH", workspace.path("home")).run();
        ended.exits(5).says("adb was not found").says("ANDROID_HOME").says("--device demo");
    }
    assert!(workspace.folders("reports").is_empty());
}

#[test]
fn the_demo_phone_needs_no_adb() {
    let workspace = Workspace::new();
    with_script(&workspace)
        .tapline("run tests/a.rhai --device demo")
        .env("PATH", workspace.path("home"))
        .run()
        .exits(0);
}

#[test]
fn a_mistake_in_a_script_is_told_before_any_device_is_looked_for() {
    let workspace = Workspace::new();
    workspace.write("broken.rhai", "tap(\"OK\";\n");
    let run = |line| workspace.tapline(line).env("PATH", workspace.path("home")).run().exits(64).never_says("adb");
    run("run broken.rhai").says("broken.rhai:1");
    run("run missing.rhai").says("missing.rhai");
}

#[test]
fn a_server_address_that_is_none_is_a_wrong_argument() {
    Workspace::new().tapline("devices").env("ADB_SERVER_SOCKET", "5555:tcp").run().exits(64).says("tcp:HOST:PORT");
}

#[test]
#[cfg(target_os = "linux")]
fn a_remote_server_that_is_down_is_not_started_here() {
    let workspace = Workspace::new();
    // On loopback, but not under a name that tapline takes for this machine's.
    let address = format!("127.0.0.2:{}", workspace.adb_port.number);
    let mut devices = workspace.tapline("devices");
    devices.env("PATH", workspace.path("home")).env("ADB_SERVER_SOCKET", format!("tcp:{address}"));
    devices.run().exits(5).says(&format!("{address} does not answer")).says("On that machine");
}

#[cfg(unix)]
mod from_the_real_server {
    use super::with_script;
    use crate::support::adb::Lab;
    use crate::support::{Launch, wait_until};
    use std::io::{Read, Write};
    use std::net::TcpListener;

    #[test]
    #[ignore = "needs adb"]
    fn with_no_device_a_run_does_not_fall_back_to_the_demo() {
        let lab = Lab::new();
        with_script(&lab).tapline("run tests").run().exits(5).says("No device is attached").says("USB debugging");
        let answer = lab.tapline("run tests/a.rhai --json").run().exits(5).json();
        assert_eq!((&answer["ok"], &answer["error"]["code"]), (&false.into(), &"DEVICE".into()));
        assert!(lab.folders("reports").is_empty());
    }

    #[test]
    #[ignore = "needs adb"]
    fn several_devices_are_offered_as_flags_that_work() {
        let lab = Lab::new();
        let [first, second] = [lab.phone(), lab.phone()];
        let ended = with_script(&lab).tapline("run tests/a.rhai").run().exits(64).says("Several devices");
        ended.says(&format!("--device {}", first.serial)).says(&format!("--device {}", second.serial));
        lab.tapline(&format!("run tests/a.rhai --device {}", first.serial)).run().exits(0).says(&first.serial);
        lab.tapline("run tests/a.rhai").env("ANDROID_SERIAL", &second.serial).run().exits(0).says(&second.serial);
    }

    #[test]
    #[ignore = "needs adb"]
    fn a_serial_that_is_not_attached_is_answered_with_those_that_are() {
        let lab = Lab::new();
        let phone = lab.phone();
        let ended = with_script(&lab).tapline("run tests --device R58M123").run();
        ended.exits(5).says("R58M123 is not attached").says(&format!("--device {}", phone.serial));
    }

    #[test]
    #[ignore = "needs adb"]
    fn one_missing_device_among_several_is_told_and_the_others_take_its_share() {
        let lab = Lab::new();
        let phone = lab.phone();
        let ended = with_script(&lab).tapline(&format!("run tests --device R58M123 --device {}", phone.serial)).run();
        ended.exits(0).says("R58M123 is not attached").says("1 passed");
    }

    /// A phone that knows none of the server's keys, and whose owner never answers the prompt.
    fn demand_authorisation(listener: &TcpListener) -> std::io::Result<()> {
        const AUTH: u32 = u32::from_le_bytes(*b"AUTH");
        const TOKEN: u32 = 1;
        const PUBLIC_KEY: u8 = 3;
        let (mut server, _) = listener.accept()?;
        loop {
            let mut head = [0; 24];
            server.read_exact(&mut head)?;
            server.read_exact(&mut vec![0; u32::from_le_bytes(head[12..16].try_into().unwrap()) as usize])?;
            if !(head.starts_with(b"AUTH") && head[4] == PUBLIC_KEY) {
                let challenge = [AUTH, TOKEN, 0, 20, 0, !AUTH].map(u32::to_le_bytes);
                server.write_all(&[challenge.as_flattened(), &[0; 20]].concat())?;
            }
        }
    }

    #[test]
    #[ignore = "needs adb"]
    fn an_unauthorised_phone_is_answered_with_the_prompt_to_accept() {
        let lab = Lab::new();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let serial = listener.local_addr().unwrap();
        std::thread::spawn(move || demand_authorisation(&listener));
        let _connecting = lab.adb(&format!("connect {serial}")).start();
        wait_until("the server gives up its keys", || lab.adb("devices").run().text().contains("unauthorized"));
        for line in ["run tests/a.rhai", "doctor"] {
            with_script(&lab).tapline(line).run().exits(5).says("not ready: unauthorized").says("tap Allow");
        }
        lab.tapline("devices").run().exits(0).says("unauthorized").says("tap Allow");
    }
}
