# The configuration folder. deployment.yaml gives each key its path.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sqlgate
data:
  settings.xml: |
    <properties>
      <entry key="feature.mcp">true</entry>
      <entry key="mcp.publicUrl">https://data.example.com/mcp</entry>
      <entry key="mcp.security.jwt.profile.issuer">https://idp.example.com/</entry>
      <entry key="mcp.security.jwt.profile.audience">https://data.example.com/mcp</entry>
      <entry key="mcp.security.jwt.profile.jwk.url">https://idp.example.com/.well-known/jwks.json</entry>
      <entry key="mcp.security.jwt.profile.authorization.server.url">https://idp.example.com/</entry>
      <entry key="mcp.audit.path">stdout</entry>
      <entry key="log.format">json</entry>
      <entry key="metrics.address">0.0.0.0:9090</entry>
    </properties>
  shop.xml: |
    <properties>
      <entry key="db.customURL">postgres://reader@db.example.com/shop</entry>
      <entry key="db.password.file">secrets/shop</entry>
      <entry key="mcp.scope">urn:oracle:dbtools:ords:mcpserver:all</entry>
      <entry key="mcp.writes">none</entry>
    </properties>
