"""The flows as data, so that every tool plays the same steps. They start signed in, with the shop stopped."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Literal, NamedTuple

PACKAGE = "com.example.shop"

type Action = Literal["launch", "tap", "fill", "hide_keyboard", "back", "scroll", "tap_found", "expect", "screenshot"]


class Step(NamedTuple):
    action: Action
    # A label, but for `fill` an id, since the peers cannot find a field by the caption above it.
    target: str = ""
    text: str = ""


class Flow(NamedTuple):
    steps: list[Step]
    last_activity: str
    last_label: str


LAUNCH = Step("launch", PACKAGE)
BACK = Step("back")
HIDE_KEYBOARD = Step("hide_keyboard")


def tap(label: str) -> Step:
    return Step("tap", label)


def expect(label: str) -> Step:
    return Step("expect", label)


def open_order(number: int) -> list[Step]:
    """Ten orders fit on a page, from 1001 on."""
    return [Step("scroll", f"Order {number}"), Step("tap_found")]


def visit(product: str, order: int) -> list[Step]:
    """Buys a product, follows an order, and looks around."""
    return [
        *[Step("fill", "search", product.split()[-1]), expect(product), tap("Add"), HIDE_KEYBOARD],
        *[tap("Cart"), expect("Your cart"), tap("Checkout")],
        *[Step("fill", "full_name", "Ada Lovelace"), Step("fill", "street", "12 Mill Lane"), HIDE_KEYBOARD],
        *[tap("Place order"), tap("Pay"), expect("Thank you!"), tap("Keep shopping")],
        *[tap("Account"), tap("Orders"), *open_order(order), expect("On its way"), tap("Refresh"), expect("Delivered")],
        *[BACK, expect("Your orders"), BACK],
        *[tap("Settings"), expect("Newsletter"), BACK],
        *[tap("Stores"), expect("Our stores"), BACK],
        *[tap("Videos"), expect("Video 1"), tap("Home")],
    ]


def visits() -> Iterator[Step]:
    purchases = [("Desk lamp", 1015), ("Wool blanket", 1025), ("Jigsaw puzzle", 1014)]
    for number in count():
        yield from visit(*purchases[number % len(purchases)])


def tour(length: int) -> list[Step]:
    return [LAUNCH, *islice(visits(), length - 2), Step("screenshot", "last")]


SHORT = [
    *[LAUNCH, tap("Cart"), tap("Checkout"), Step("fill", "full_name", "Ada Lovelace")],
    *[tap("Back"), tap("Account"), tap("Orders"), *open_order(1025)],
    *[Step("screenshot", "order"), expect("Parcel for order no. 1025")],
]

FLOWS = {
    "short": Flow(SHORT, ".OrderActivity", "Parcel for order no. 1025"),
    "long": Flow(tour(100), ".VideosActivity", "Video 1"),
}
