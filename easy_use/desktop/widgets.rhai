// Sets a switch, fills a field and scrolls a list in GTK's widget factory (Debian: gtk-3-examples).
//   tapline run easy_use/desktop/widgets.rhai --device desktop
launch("widgets");
tap("Page 2".left_of("Menu"));
set_checked("Row 1", true);

tap("Page 3".left_of("Menu"));
fill("First Name", "Grüße 中文");
expect_text("First Name", "Grüße 中文");
scroll_to_find("Attila the Hun", #{inside: "Charlemagne"}).tap();
expect("Attila the Hun", #{selected: true});
