package org.skybridge.launcher.framework;

import java.io.IOException;
import java.io.StringReader;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.apache.felix.framework.Felix;
import org.skybridge.internal.support.Threads;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Has another core set up the libraries that every launch needs, while the main thread reads the command line. */
public final class Preloader {
    static {
        // Otherwise each component's description would have the class path searched for a parser.
        System.setProperty(
                "javax.xml.parsers.SAXParserFactory", "com.sun.org.apache.xerces.internal.jaxp.SAXParserFactoryImpl");
    }

    private Preloader() {}

    public static void start() {
        Threads.daemon("skybridge-preloader", Preloader::load).start();
    }

    /** Two threads that initialise Felix's classes in different orders could wait for each other. */
    static synchronized Felix newFelix(Map<String, Object> settings, ClassPathBundles classPath) {
        return new Felix(settings, classPath);
    }

    private static void load() {
        var unused = newFelix(Map.of(), new ClassPathBundles());
        try {
            SAXParserFactory factory = SAXParserFactory.newInstance();
            factory.setNamespaceAware(true);
            factory.newSAXParser().parse(new InputSource(new StringReader("<a b='c'/>")), new DefaultHandler());
            MessageDigest.getInstance("SHA-256").digest();
        } catch (IOException | NoSuchAlgorithmException | ParserConfigurationException | SAXException e) {
            throw new IllegalStateException(e);
        }
    }
}
