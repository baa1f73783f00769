/** Opens TLS connections and listeners from PEM files. Start at {@link org.skybridge.transport.tls.TlsTransport}. */
@NullMarked
package org.skybridge.transport.tls;

import org.jspecify.annotations.NullMarked;
