// Watches five videos in a feed, each for as many seconds as you ask.
//   tapline run easy_use/watch_videos.rhai --device demo --param seconds=5
launch(#{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");

tap("Videos");
for video in 1..=5 {
    expect(`Video ${video}`);
    print(id("caption").text);
    wait(param("seconds", 0.2));
    swipe("up");
}
