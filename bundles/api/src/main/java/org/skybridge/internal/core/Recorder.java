package org.skybridge.internal.core;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The recorder's state. The service is there only once something records. Any thread; it does not block. */
@ProviderType
public interface Recorder {
    /** The black box if there is one, then the latest recording of {@code sky:record} if there was one. */
    List<RecordingInfo> recordings();
}
