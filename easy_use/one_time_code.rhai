// Signs in with a one-time code, which a test build writes to the phone's log.
//   tapline run easy_use/one_time_code.rhai --device demo
import "std/codes" as codes;

launch(#{fresh: true});
fill("Email", "ada@example.com");
tap("Email me a code");

let code = codes::from_log("the code is");
codes::enter(id("digit1"), code);
expect("Welcome, Ada");
