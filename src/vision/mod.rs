//! What can be done with pixels alone. Nothing here knows a device or a clock.

pub mod diff;
pub mod marks;
pub mod ocr;
pub mod picture;
pub mod template;
