// Answers Android's permission prompt, whatever the phone's language.
//   tapline run easy_use/permission.rhai --device demo
import "std/permissions" as permissions;

launch(#{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");

tap("Account");
tap("Stores");
tap("Use my location");
permissions::allow();
expect("Nearest store: Mill Lane");
