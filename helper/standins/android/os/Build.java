package android.os;

/** Facts about the phone. */
public final class Build {
    /** The API level that run-on-jvm.sh was given. */
    public static final class VERSION {
        public static final int SDK_INT = Integer.getInteger("standin.api");
    }
}
