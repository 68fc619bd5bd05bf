// 函数和变量都可以用中文命名。
//   tapline run easy_use/chinese.rhai --device demo
fn 登录(邮箱, 密码) {
    launch(#{fresh: true});
    fill("Email", 邮箱);
    fill("Password", 密码);
    tap("Sign in");
    expect(containing("Welcome"));
}

fn 加入购物车(商品) {
    tap("Add".right_of(商品));
}

登录("mei@example.com", "paper lantern");
加入购物车("Notebook");
tap("Cart");

let 总价 = id("total").number;
expect_equal(总价, 9.99);
screenshot("购物车");
