package android.net;

import standin.Fault;

/** Who is at the other end of a socket. */
public final class Credentials {
    public int getUid() {
        return Fault.STRANGER.on() ? 10_123 : 2000;
    }
}
