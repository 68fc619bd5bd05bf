package android.os;

/** A service could not be reached. */
public final class RemoteException extends Exception {
    private static final long serialVersionUID = 1;
}
