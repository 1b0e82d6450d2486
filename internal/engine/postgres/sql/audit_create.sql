CREATE TABLE IF NOT EXISTS {{.Table}} (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  mcp_client varchar(200) NOT NULL,
  model varchar(200),
  end_point_type varchar(12),
  end_point_name varchar(100) NOT NULL,
  log_message text,
  created_on timestamptz DEFAULT now(),
  created_by varchar(100) DEFAULT current_user,
  updated_on timestamptz DEFAULT now(),
  updated_by varchar(100) DEFAULT current_user,
  principal varchar(1000),
  request_ecid varchar(64)
)
