package org.skybridge.bridge;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.TypeStore;

/** Records the folders that it is given, and knows no type. */
final class FakeTypes implements TypeStore {
    final List<List<Path>> loads = new CopyOnWriteArrayList<>();

    @Override
    public List<String> load(List<Path> folders, Map<String, List<Path>> byLink) {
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

    @Override
    public MessageType layoutOf(TopicId node, String type, int bytes) {
        return null;
    }

    @Override
    public Library library() {
        return Library.EMPTY;
    }

    @Override
    public void identify(TopicId node, String hash) {}

    @Override
    public Layout parse(String name, String text) {
        throw new RefusedException("no type");
    }
}
