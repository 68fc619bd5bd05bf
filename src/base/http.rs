//! HTTP to a server that the user named, and that is sent keys and screens.

use std::time::Duration;
use ureq::http::Response;
use ureq::{Agent, Body};

/// It follows no redirect, which would take what is sent to an address that the user did not name.
pub fn agent(deadline: Duration) -> Agent {
    Agent::config_builder()
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(deadline))
        .build()
        .new_agent()
}

pub fn text(response: &mut Response<Body>, most_bytes: u64) -> Result<String, ureq::Error> {
    response.body_mut().with_config().limit(most_bytes).lossy_utf8(true).read_to_string()
}
