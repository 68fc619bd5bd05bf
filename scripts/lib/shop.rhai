// Steps that several tests share.
import "std/forms" as forms;

/// Signs in as a row of data/users.csv.
fn sign_in_as(user) {
    forms::submit([["Email", user.email], ["Password", user.password]], "Sign in");
    expect(`Welcome, ${user.name}`);
}

/// Signs in with an account that no other running script is using, and gives it.
fn sign_in() {
    let user = account("shoppers");
    sign_in_as(user);
    user
}

fn sign_out() {
    chain().tap("Account").tap("Sign out").tap("Yes, sign out").expect("Good to see you");
}

/// Puts products from the home page in the cart.
fn add(products) {
    for product in products {
        scroll_to_find(product, #{inside: id("products")});
        tap("Add".right_of(product));
        expect("Added".right_of(product));
    }
}

/// Opens a row of the account page.
fn open_account(row) {
    tap("Account");
    tap(row);
}
