/** An example of a transport. */
@NullMarked
package org.skybridge.example.transport;

import org.jspecify.annotations.NullMarked;
