<?xml version="1.0" encoding="UTF-8"?>
<!--
  bnd indexes a multi-release jar with a made-up resource for each Java version, which Felix's obr:deploy tries to download.
  These jars need nothing but the JDK, so the index is right without them.
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:r="http://www.osgi.org/xmlns/repository/v1.0.0">
  <xsl:template match="r:resource[r:capability/@namespace = 'bnd.multirelease'] | r:requirement[@namespace = 'bnd.multirelease']"/>
  <xsl:template match="@* | node()">
    <xsl:copy>
      <xsl:apply-templates select="@* | node()"/>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
