package android.content;

/** A clip of one text. */
public final class ClipData {
    private final ClipDescription description = new ClipDescription();
    private final Item item;

    private ClipData(Item item) {
        this.item = item;
    }

    public static ClipData newPlainText(CharSequence label, CharSequence text) {
        return new ClipData(new Item(text));
    }

    public ClipDescription getDescription() {
        return description;
    }

    public int getItemCount() {
        return 1;
    }

    public Item getItemAt(int index) {
        return new Item[] {item}[index];
    }

    /** The text. */
    public static final class Item {
        private final CharSequence text;

        Item(CharSequence text) {
            this.text = text;
        }

        public CharSequence getText() {
            return text;
        }
    }
}
