-- MariaDB alone runs a comment that starts with M!. Neither server has a fingerprint.
SELECT CONCAT(IF(0 /*M! + 1 */, 'MariaDB ', 'MySQL '), SUBSTRING_INDEX(VERSION(), '-', 1)),
  IF(@@session.time_zone = 'SYSTEM', @@system_time_zone, @@session.time_zone),
  DATABASE(),
  NULL
