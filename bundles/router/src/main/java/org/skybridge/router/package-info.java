/** Rules in, routes out; and the forwarding of samples along them. */
@NullMarked
package org.skybridge.router;

import org.jspecify.annotations.NullMarked;
