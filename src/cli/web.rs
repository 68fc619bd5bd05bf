//! `tapline web`.

use super::device_options::DeviceOptions;
use super::output::{Answer, Output, print_json, warn};
use super::signals;
use crate::base::Result;
use crate::base::text::printable;
use crate::loopback::{self, Loopback};
use crate::project::{Config, Project};
use crate::suite::station;
use crate::web::{self, Site};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("device", |it| it.help("A device to offer besides those attached and demo, once for each")))]
pub struct Arguments {
    /// 0 picks a free one
    #[arg(long, default_value_t = 8686)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
    /// The only folder whose files can be used [default: the project around the working folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn serve(Arguments { port, no_browser, project, device }: Arguments, output: Output) -> Result<Answer> {
    crate::base::heap::return_large_blocks();
    let project = Project::to_serve(project.as_deref())?;
    let named = device.devices(&project.config).into_iter().flatten().collect();
    let configure = Box::new(move |config: &Config| (device.wiring(config), device.settings(config)));
    let site = Site::new(&project, named, configure, signals::next_interruption())?;
    let serving = async {
        let door = Loopback::bind(port, None).await?;
        let origin = format!("http://127.0.0.1:{}", door.port);
        let address = format!("{origin}/{}/{}", door.token, web::HOME);
        output.say(&format!(
            "{} is at\n\n  {address}\n\nKeep that address to yourself. Ctrl-C ends it.",
            printable(&project.root.to_string_lossy())
        ));
        if output.json {
            print_json(&serde_json::json!({"ok": true, "command": "web", "address": address}));
        }
        let invitation = (!no_browser).then(loopback::new_token).transpose()?;
        if invitation.as_ref().is_some_and(|invitation| open::that_detached(format!("{origin}/{invitation}")).is_err())
        {
            warn("No browser could be started. Open the address yourself.");
        }
        web::serve(site.clone(), door, invitation).await
    };
    let served = station::runtime()?.block_on(serving);
    site.close();
    served.map(|()| Answer::default())
}
