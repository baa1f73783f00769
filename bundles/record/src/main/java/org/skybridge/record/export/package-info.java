/**
 * {@code skybridge bag}: describes a recording, or writes its values as text. Start at {@code BagCommand}.
 */
@NullMarked
package org.skybridge.record.export;

import org.jspecify.annotations.NullMarked;
