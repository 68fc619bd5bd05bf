package tapline.helper;

import android.graphics.Bitmap;
import android.os.Build;
import android.os.Process;
import java.util.List;

/** Carries out each kind of request, and answers every one whatever goes wrong. */
final class Commands {
    private final Automation automation;
    private final Injector injector;
    private final Server server;
    private final String build;

    Commands(Automation automation, Injector injector, Server server, String build) {
        this.automation = automation;
        this.injector = injector;
        this.server = server;
        this.build = build;
    }

    void answer(Request request, Client client) {
        Frame reply = new Frame(request.id, Frame.DONE);
        try {
            perform(request, client, reply);
        } catch (Problem problem) {
            reply = new Frame(request.id, problem.kind).putString(problem.getMessage());
        } catch (InterruptedException abandoned) {
            reply = new Frame(request.id, Frame.FAILED).putString("the helper was told to stop");
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | OutOfMemoryError e) {
            boolean harmless = request.kind == Request.READ || request.kind == Request.LOCATE
                    || request.kind == Request.GET_CLIPBOARD;
            reply = new Frame(request.id, harmless ? Frame.REFUSED : Frame.FAILED).putString(Problem.describe(e));
        }
        client.outbox.send(reply);
    }

    private void perform(Request request, Client client, Frame reply)
            throws Problem, InterruptedException, ReflectiveOperationException {
        switch (request.kind) {
            case Request.HELLO:
                reply.putString(build).putInt(Process.myPid()).putInt(Build.VERSION.SDK_INT);
                break;
            case Request.READ:
                // A read that fails must not leave the one before it to be located in.
                client.lastRead = null;
                client.lastRead = new Screen(automation, reply).write();
                break;
            case Request.LOCATE:
                reply.putRect(Landmark.locate(client.lastRead, request.nextInt(), request.nextInt()));
                break;
            case Request.PICTURE:
                Picture picture = new Picture(request.nextInt(), request.nextInt());
                Bitmap bitmap = Picture.grab(automation);
                client.outbox.send(new Frame(request.id, Frame.GRABBED));
                reply.putBytes(picture.encode(bitmap));
                break;
            case Request.TOUCH:
            case Request.KEY:
            case Request.TYPE:
            case Request.SET_TEXT:
                act(request);
                break;
            case Request.GET_CLIPBOARD:
                reply.putString(Clipboard.get());
                break;
            case Request.SET_CLIPBOARD:
                Clipboard.set(request.nextString());
                break;
            case Request.QUIT:
                server.quit(client, request.nextByte() != 0, reply);
                break;
            default:
                throw Problem.refused("unknown request " + request.kind);
        }
    }

    private void act(Request request) throws Problem, InterruptedException, ReflectiveOperationException {
        try (Injector.Turn turn = injector.takeTurn()) {
            if (request.kind == Request.TOUCH) {
                List<Stroke> strokes = Stroke.readAll(request);
                new Touch(turn).play(strokes);
            } else if (request.kind == Request.KEY) {
                new Keys(turn).press(request.nextInt(), request.nextInt());
            } else if (request.kind == Request.TYPE) {
                new Keys(turn).type(request.nextString());
            } else {
                Field.setText(automation, request.nextString());
            }
        }
    }
}
