package tapline.helper;

import android.content.ClipData;
import android.content.ClipDescription;
import android.os.PersistableBundle;
import java.lang.reflect.Method;

/** The clipboard's text, through the hidden clipboard service. */
final class Clipboard {
    private Clipboard() {
    }

    /** Android answers alike for an empty clipboard and a locked phone: both give an empty text. */
    static String get() throws ReflectiveOperationException, Problem {
        ClipData clip = (ClipData) call("getPrimaryClip", null);
        CharSequence text = clip == null || clip.getItemCount() == 0 ? null : clip.getItemAt(0).getText();
        return text == null ? "" : text.toString();
    }

    static void set(String text) throws ReflectiveOperationException, Problem {
        ClipData clip = ClipData.newPlainText("", text);
        // From Android 13 on, a preview of the text would otherwise lie over the app for some seconds.
        PersistableBundle extras = new PersistableBundle();
        extras.putBoolean("com.android.systemui.SUPPRESS_CLIPBOARD_OVERLAY", true);
        ClipDescription.class.getMethod("setExtras", PersistableBundle.class).invoke(clip.getDescription(), extras);
        call("setPrimaryClip", clip);
    }

    private static Object call(String name, ClipData clip) throws ReflectiveOperationException, Problem {
        Class<?> aidl = Class.forName("android.content.IClipboard");
        Method plainest = null;
        for (Method method : aidl.getMethods()) {
            if (method.getName().equals(name)
                    && (plainest == null || method.getParameterTypes().length < plainest.getParameterTypes().length)) {
                plainest = method;
            }
        }
        if (plainest == null) {
            throw Problem.refused("this phone's clipboard has no " + name);
        }
        Object[] arguments = Vendors.clipboardArguments(plainest.getParameterTypes(), clip);
        return plainest.invoke(Services.get("clipboard", aidl), arguments);
    }
}
