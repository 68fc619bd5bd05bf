//! Parameters, tables and requests.

use crate::rig::STOCK;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

#[test]
fn a_parameter_comes_from_the_command_then_the_project_then_its_default() {
    let mut rig = STOCK.shop();
    rig.options.params.extend(
        [("a", "flag"), ("count", "3"), ("bad", "many")].map(|(name, value)| (name.to_owned(), value.to_owned())),
    );
    rig.file("tapline.toml", "[params]\na = 'file'\nb = 'file'");
    rig.run(r#"expect_equal([param("a", "-"), param("b", "-"), param("c", "-"), param("count", 1) + 1], ["flag", "file", "-", 4]);"#).passes();
    rig.run(r#"print(param("bad", 1));"#).fails("must be a number like its default");
    rig.run(r#"print(param("c"));"#).fails("--param c=");
}

#[test]
fn rows_keep_their_zeros_and_an_empty_table_fails() {
    let rig = STOCK.shop();
    rig.file("a.csv", "\u{feff}Our users;\r\n\r\nFirst Name;PIN\r\nAda;0123\r\n;\r\n")
        .file("a.json", r#"[{"First Name": "Ada", "pin": "0123"}]"#)
        .file("none.csv", "a,b\n");
    rig.run(r#"for file in ["a.csv", "a.json"] { expect_equal(rows(file).map(|row| row.first_name + row.PIN + row["First Name"]), ["Ada0123Ada"]); }"#).passes();
    rig.run(r#"back(); for row in rows("none.csv") { tap(row.a); }"#).fails("none.csv has no rows of data");
}

#[test]
fn an_accounts_credentials_are_masked_and_its_other_columns_are_not() {
    let rig = STOCK.shop();
    rig.file("users.csv", "name,password,token_value,old_password,has_token,tokens\nAda,x7z,k-9041,,true,5\n");
    let script = r#"let it = account("users.csv"); back();
        print(`${it.name} ${it.password} ${it.token_value} ${it.has_token} ${it.tokens}`);"#;
    assert_eq!(rig.run(script).passes().printed(), ["Ada •••••• •••••• true 5"]);
    assert_eq!(rig.run(r#"back(); print(rows("users.csv")[0].name);"#).passes().printed(), ["Ada"]);
    rig.file("all.csv", "name,password\nAda,first one\nBob,second one\n");
    let printed = rig.run(r#"back(); print(rows("all.csv"));"#).passes().printed().concat();
    assert!(printed.contains("Bob") && !printed.contains(" one"), "{printed}");
}

#[test]
fn unique_differs_each_time_and_today_is_today() {
    let outcome = STOCK
        .shop()
        .run(r#"expect_that(unique() != unique()); print(today()); print(today("%Y-%m-%d", #{days: -1}));"#)
        .passes();
    let [today, yesterday] = [0, 1].map(|index| outcome.printed()[index].parse::<chrono::NaiveDate>().unwrap());
    assert!((chrono::Local::now().date_naive() - today).num_days() <= 1 && yesterday < today);
}

/// Answers `/moved` with a redirect, `/missing` with 404, and all else with the request as JSON. Gives its address.
pub fn echo_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().take(20).flatten().map(BufReader::new) {
            let head: Vec<String> =
                stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let mut body = vec![
                0;
                head.iter()
                    .find_map(|line| line.strip_prefix("content-length: "))
                    .map_or(0, |length| length.parse().unwrap())
            ];
            stream.read_exact(&mut body).unwrap();
            let status = [("/moved", "302 Found\r\nlocation: /elsewhere"), ("/missing", "404 Not Found")]
                .iter()
                .find(|(path, _)| head[0].contains(path))
                .map_or("200 OK", |(_, status)| status);
            let echo = serde_json::json!({"head": head, "body": String::from_utf8(body).unwrap()}).to_string();
            _ = write!(
                stream.get_mut(),
                "HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{echo}",
                echo.len()
            );
        }
    });
    address
}

#[test]
fn requests_reach_only_the_named_host_and_follow_no_redirect() {
    let (rig, address, other) = (STOCK.shop(), echo_server(), echo_server());
    rig.file(
        "tapline.toml",
        format!("hosts = ['{address}']\n[params]\napi = 'http://{address}'\nother = 'http://{other}'"),
    );
    let post = r#"let answer = http_post(param("api") + "/a", #{n: 1}, #{headers: #{Authorization: "Bearer abc123"}});
        expect_equal(answer.json.body, `{"n":1}`); expect_that("authorization: Bearer abc123" in answer.json.head);
        expect_equal(http_get(param("api") + "/missing", #{status: 404}).status, 404);"#;
    assert!(!rig.run(post).passes().read("steps.jsonl").contains("abc123"));
    rig.run(r#"http_get(param("api") + "/moved");"#).fails("answered with status 302");
    rig.run(r#"http_get(param("other"));"#).fails("may not reach 127.0.0.1");
    rig.run(r#"http_get(param("api"), #{headers: #{note: "a\r\nInjected: yes"}});"#).fails("A header cannot be sent");
}
