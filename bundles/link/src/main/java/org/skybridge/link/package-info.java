/** Named links. A link owns its channels, its undecoded bytes and its peers, and so outlives every provider. */
@NullMarked
package org.skybridge.link;

import org.jspecify.annotations.NullMarked;
