//! The HTML reports: what is in them, what stays out of them, and how they behave in a browser.

mod browser;
mod chromium;
mod damage;
mod escaping;
mod fixtures;
mod sizes;
mod steps;
