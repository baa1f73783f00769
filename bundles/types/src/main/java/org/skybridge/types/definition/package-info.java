/**
 * The grammar of {@code .msg} and {@code .srv} files, and types as they are written there. Start at
 * {@code DefinitionParser}.
 */
@NullMarked
package org.skybridge.types.definition;

import org.jspecify.annotations.NullMarked;
