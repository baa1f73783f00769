/** Topic nodes: a ring and a generation for each, and a cursor for each reader. */
@NullMarked
package org.skybridge.registry;

import org.jspecify.annotations.NullMarked;
