/**
 * Finds definitions in packages, workspaces and installs, and has a few built in. Start at {@code DefinitionFinder}.
 */
@NullMarked
package org.skybridge.types.files;

import org.jspecify.annotations.NullMarked;
