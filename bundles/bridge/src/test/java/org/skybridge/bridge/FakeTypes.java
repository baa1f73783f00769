package org.skybridge.bridge;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;

/** Records the folders that it is given, and knows no type. */
final class FakeTypes implements Types {
    final List<List<Path>> loads = new CopyOnWriteArrayList<>();

    @Override
    public List<String> load(List<Path> folders) {
        loads.add(folders);
        return List.of("Bad.msg:1: no type");
    }

    @Override
    public MessageType find(String name) {
        return null;
    }

    @Override
    public List<MessageType> all() {
        return List.of();
    }
}
