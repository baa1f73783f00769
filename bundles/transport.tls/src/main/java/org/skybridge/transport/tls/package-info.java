/** The TLS transport. */
@NullMarked
package org.skybridge.transport.tls;

import org.jspecify.annotations.NullMarked;
