//! Android's shell, settings, lock screen and toasts.

use super::{Android, keys, stock, windows};
use crate::base::text::duration;
use crate::base::{Code, Error, Result, lock};
use crate::device::adb::command;
use crate::device::{System, Toast};
use crate::wire::shell::Output;
use async_trait::async_trait;
use std::time::Duration;

impl Android {
    async fn change_setting(&self, name: &str, value: &str) -> Result<()> {
        let before = self.adb.run(&command(["settings", "get", "system", name])).await?;
        lock(&self.undo).push(match before.trim() {
            "null" => command(["settings", "delete", "system", name]),
            before => command(["settings", "put", "system", name, before]),
        });
        self.adb.run(&command(["settings", "put", "system", name, value])).await.map(drop)
    }
}

#[async_trait]
impl System for Android {
    async fn shell(&self, command: &str, limit: Duration) -> Result<Output> {
        self.adb
            .shell_or_time_out(command, limit)
            .await?
            .ok_or_else(|| Error::new(Code::Timeout, format!("The command did not end within {}", duration(limit))))
    }

    async fn turn(&self, landscape: bool) -> Result<()> {
        // A tablet's natural position is landscape.
        let natural = windows::natural_size(&self.adb.run("dumpsys window displays").await?);
        let quarters = u8::from(landscape != natural.is_some_and(|size| size.width > size.height));
        self.change_setting("accelerometer_rotation", "0").await?;
        self.change_setting("user_rotation", &quarters.to_string()).await
    }

    async fn is_locked(&self) -> Result<bool> {
        let policy = self.adb.run("dumpsys window policy").await?;
        let keyguard = policy.split_once("KeyguardServiceDelegate").map(|(_, state)| state);
        let showing = keyguard.and_then(|state| state.lines().find_map(|line| line.trim().strip_prefix("showing=")));
        showing
            .map(|showing| showing == "true")
            .ok_or_else(|| Error::unreadable("The phone did not say whether it is locked"))
    }

    async fn wake(&self) -> Result<()> {
        _ = self.stock.press(&[keys::WAKE_UP]).await?;
        self.adb.run("wm dismiss-keyguard").await.map(drop)
    }

    async fn toasts(&self) -> Result<Vec<Toast>> {
        if self.helper.is_running().await {
            Ok(self.helper.toasts())
        } else {
            Err(stock::needs_helper("Seeing a toast"))
        }
    }

    async fn restore(&self) -> Result<()> {
        let undo = std::mem::take(&mut *lock(&self.undo));
        for line in undo.iter().rev() {
            self.adb.run(line).await?;
        }
        Ok(())
    }
}
