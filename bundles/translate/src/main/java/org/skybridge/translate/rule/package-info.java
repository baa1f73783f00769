/**
 * The rules for what cannot be converted by field name, and their file. Start at {@code Rule}.
 */
@NullMarked
package org.skybridge.translate.rule;

import org.jspecify.annotations.NullMarked;
