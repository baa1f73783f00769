package org.skybridge.bridge;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.types.MessageType;
import org.skybridge.bridge.compile.Configuration;
import org.skybridge.bridge.compile.RouteEntry;
import org.skybridge.internal.types.TypeStore;

/** Gives the file's {@code types} to the {@link TypeStore}, which may be absent. One thread at a time loads. */
final class TypeFolders implements RouteEntry.Definitions {
    private final Supplier<Optional<TypeStore>> service;
    private final boolean rosIsSourced;
    private final Consumer<String> warnings;
    private volatile Configuration.@Nullable Folders loaded;

    TypeFolders(Supplier<Optional<TypeStore>> service, Map<String, String> environment, Consumer<String> warnings) {
        this.service = service;
        this.rosIsSourced = !environment.getOrDefault("AMENT_PREFIX_PATH", "").isBlank();
        this.warnings = warnings;
    }

    /** Makes the next {@link #load} read the folders even if they are the same. */
    void forget() {
        loaded = null;
    }

    void load(Configuration.Folders folders) {
        TypeStore types = service.get().orElse(null);
        if (types == null || folders.equals(loaded)) {
            return;
        }
        if (rosIsSourced || !folders.isEmpty() || !types.all().isEmpty()) {
            types.load(folders.ofNodes(), folders.byLink()).forEach(warnings);
        }
        loaded = folders;
    }

    @Override
    public Optional<Integer> version(String type) {
        return service.get().map(types -> types.find(type)).map(MessageType::version);
    }
}
