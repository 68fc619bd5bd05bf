// Steps that several tests share. Files under lib/ are imported, and never run as tests.

/// Starts the shop with no data, and signs in.
fn sign_in() {
    launch(#{fresh: true});
    fill("Email", param("email"));
    fill("Password", secret("SHOP_PASSWORD"));
    tap("Sign in");
    expect(containing("Welcome"));
}
