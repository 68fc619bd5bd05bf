package android.net;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Listens on 127.0.0.1, and takes the socket's name as the TCP port. */
public final class LocalServerSocket {
    private final ServerSocket socket;

    public LocalServerSocket(String name) throws IOException {
        socket = new ServerSocket(Integer.parseInt(name), 50, InetAddress.getByName("127.0.0.1"));
    }

    public LocalSocket accept() throws IOException {
        return new LocalSocket(socket.accept());
    }
}
