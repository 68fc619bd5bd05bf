launch(#{fresh: true});
expect("Good to see you");
