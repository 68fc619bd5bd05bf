package tapline.helper;

import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.ExecutionException;

/** Why a request was not done, and whether the phone may have been changed all the same. */
final class Problem extends Exception {
    private static final long serialVersionUID = 1;

    /** The kind of the reply. */
    final int kind;

    private Problem(int kind, String reason) {
        super(reason);
        this.kind = kind;
    }

    /** Nothing was done, so the host is free to try another way. */
    static Problem refused(String reason) {
        return new Problem(Frame.REFUSED, reason);
    }

    /** Something may have been done, so the host must not simply repeat it. */
    static Problem failed(String reason) {
        return new Problem(Frame.FAILED, reason);
    }

    static Throwable unwrap(Throwable error) {
        boolean wrapper = error instanceof InvocationTargetException || error instanceof ExecutionException;
        return wrapper && error.getCause() != null ? unwrap(error.getCause()) : error;
    }

    static String describe(Throwable error) {
        return unwrap(error).toString();
    }
}
