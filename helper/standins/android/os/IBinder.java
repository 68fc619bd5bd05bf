package android.os;

/** A handle on a service. The stand-in system never dies. */
public interface IBinder {
    default void linkToDeath(DeathRecipient recipient, int flags) throws RemoteException {
    }

    /** Told when the service's process has died. */
    interface DeathRecipient {
        void binderDied();
    }
}
