//! What can be done with pixels alone. Nothing here knows a device or a clock.

pub mod marks;
pub mod picture;
