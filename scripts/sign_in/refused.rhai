//! tags: sign-in
// Bad details are refused with the right message.
import "std/forms" as forms;

for row in rows("data/refused.csv") {
    restart_app();
    forms::expect_refused([["Email", row.email], ["Password", row.password]], "Sign in", row.message);
}
expect_no_log("Signed in as");
