package org.skybridge.record.export;

import java.util.Map;
import java.util.function.Function;
import org.skybridge.record.bag.Message;

/**
 * Turns one channel's messages into values.
 *
 * @param shape a value with every field, in which a fixed array has its length and a sequence is empty
 * @param values refuses a message that does not fit
 */
record Decoder(Map<String, Object> shape, Function<Message, Map<String, Object>> values) {}
