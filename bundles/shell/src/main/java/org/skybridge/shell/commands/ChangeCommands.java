package org.skybridge.shell.commands;

import org.skybridge.api.plan.LinkUri;
import org.skybridge.internal.text.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that change the running set-up. */
public final class ChangeCommands {
    private final Services services;

    ChangeCommands(Services services) {
        this.services = services;
    }

    @Command(name = "swap", description = "Move a link to another address, keeping its sessions")
    public void swap(
            @Parameters(paramLabel = "LINK", description = "its name") String link,
            @Parameters(
                            paramLabel = "URI",
                            description = "such as serial:/dev/ttyUSB0?baud=921600 or tcp://127.0.0.1:5760")
                    String uri) {
        LinkUri address = LinkUri.parse(uri);
        services.links().swap(link, address);
        System.out.println(Words.printable(link + " is moving to " + address));
    }

    @Command(name = "reload", description = "Read the gateway file again, and apply the difference")
    public void reload() {
        System.out.println(Words.printable(services.file().reload()));
    }
}
