//! tags: sign-in
// A one-time code signs in. The test build writes it to the log.
import "std/codes" as codes;

let user = account("shoppers");
fill("Email", user.email);
tap("Email me a code");
codes::enter(id("digit1"), codes::from_log("the code is"));
expect(`Welcome, ${user.name}`);
