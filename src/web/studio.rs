//! The devices that pages use, each with its view and its thread.

use super::Site;
use super::desk::{Desk, Job, has_state_to_lose};
use super::reply::Reply;
use super::view::View;
use crate::base::{Cancel, Code, Error, Result, lock};
use axum::Json;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use tokio::sync::{mpsc, oneshot};

const MOST_STUDIOS: usize = 32;

pub struct Studio {
    pub view: View,
    jobs: mpsc::Sender<Job>,
    /// Ends the job that has been accepted.
    pub job: Arc<Mutex<Option<Cancel>>>,
    closing: Cancel,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
pub struct Studios(Mutex<HashMap<String, Arc<Studio>>>);

impl Studio {
    fn is_unused(&self) -> bool {
        !self.view.is_watched() && lock(&self.job).is_none()
    }

    /// A step that waited its turn would land on a screen that the user has not seen.
    fn accept(&self, job: Job) -> Result<()> {
        let mut current = lock(&self.job);
        if current.is_some() || self.jobs.try_send(job).is_err() {
            return Err(Error::new(Code::Refused, "The device is busy").hint("Wait for its script to end, or stop it."));
        }
        *current = Some(self.closing.child_token());
        Ok(())
    }

    fn close(&self) {
        self.closing.cancel();
        lock(&self.thread).take().into_iter().for_each(|thread| _ = thread.join());
    }
}

impl Studios {
    pub fn close_all(&self) {
        std::mem::take(&mut *lock(&self.0)).values().for_each(|studio| studio.close());
    }

    pub fn close_if_unused(&self, name: &str) -> Result<()> {
        let mut all = lock(&self.0);
        if all.get(name).is_some_and(|studio| lock(&studio.job).is_some()) {
            return Err(Error::new(Code::Refused, "A script is running on this device"));
        }
        let studio = all.remove(name);
        drop(all);
        studio.iter().for_each(|studio| studio.close());
        Ok(())
    }
}

impl Site {
    pub(super) fn studio(self: &Arc<Self>, device: &str) -> Result<Arc<Studio>> {
        let (name, mut all) = (self.device_name(device)?, lock(&self.studios.0));
        if let Some(studio) = all.get(&name) {
            return Ok(studio.clone());
        }
        if all.len() == MOST_STUDIOS {
            // A wireless phone comes back under a new name each time.
            all.extract_if(|name, studio| !has_state_to_lose(name) && studio.is_unused())
                .for_each(|(_, studio)| studio.close());
        }
        if all.len() == MOST_STUDIOS {
            return Err(Error::new(Code::Limit, format!("At most {MOST_STUDIOS} devices can be used")));
        }
        let ((jobs, queue), view, job) = (mpsc::channel(1), View::default(), Arc::<Mutex<_>>::default());
        let closing = self.cancel.child_token();
        let parts = (self.clone(), name.clone(), view.clone(), job.clone(), closing.clone());
        let work = move || {
            let (site, name, view, job, closing) = parts;
            Desk::new(site, name, view, job, closing).serve(queue);
        };
        let thread = std::thread::Builder::new().stack_size(crate::script::STACK_SIZE).spawn(work);
        let thread = thread.map_err(|cause| Error::failed(format!("tapline could not start a thread: {cause}")))?;
        let studio = Arc::new(Studio { view, jobs, job, closing, thread: Mutex::new(Some(thread)) });
        Ok(all.entry(name).or_insert(studio).clone())
    }

    /// Does `work` on the device's thread, with the device taken for it.
    pub(super) async fn at_desk(
        self: &Arc<Self>,
        device: &str,
        work: impl FnOnce(&mut Desk) -> Result<Value> + Send + 'static,
    ) -> Reply {
        let (studio, (sender, answer)) = (self.studio(device)?, oneshot::channel());
        studio.accept(Box::new(move |desk| _ = sender.send(desk.do_job(work))))?;
        Ok(Json(answer.await.map_err(|_| Error::interrupted())??))
    }
}
