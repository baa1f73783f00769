package org.skybridge.itest.differential;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import org.skybridge.itest.Rig;
import org.skybridge.itest.XrceDevice;
import org.skybridge.testkit.DdsPeer;

/** A device that only subscribes: eProsima's client, or the tests' model of it. */
interface Device {
    interface Listener {
        /** The time is when the device could act on the sample. */
        void onSample(Command.Topic topic, int number, long atNs);
    }

    void subscribe(Command.Topic topic);

    static Device model(Rig rig, int port, Listener listener) throws IOException {
        XrceDevice device =
                rig.own(XrceDevice.onUdp(rig.threads, port)).awaitAgent().connect(1);
        return topic -> device.reader(
                topic.name(),
                Command.TYPE,
                topic.policy(),
                body -> listener.onSample(topic, DdsPeer.numberOf(body), System.nanoTime()));
    }

    static Device real(Rig rig, Path program, int port, HostDelays delays, Listener listener) throws IOException {
        Xdev xdev = rig.own(new Xdev(rig.threads, program, port));
        delays.watch(xdev.process());
        assertEquals("the agent's answer to a ping", 0, xdev.ask("ping0 60 500"));
        xdev.must("open 1");
        xdev.must("part 0 0 bin motor");
        return topic -> xdev.subscribe(topic, (number, atNs) -> listener.onSample(topic, number, atNs));
    }
}
