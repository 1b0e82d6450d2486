DECLARE
  l_lines VARCHAR2(32767);
  l_next VARCHAR2(32767);
  l_status INTEGER;
BEGIN
  LOOP
    SYS.DBMS_OUTPUT.GET_LINE(l_next, l_status);
    EXIT WHEN l_status <> 0 OR NVL(LENGTHB(l_lines), 0) + NVL(LENGTHB(l_next), 0) >= 32000;
    l_lines := l_lines || l_next || CHR(10);
  END LOOP;
  :1 := l_lines;
  :2 := l_next;
  :3 := CASE WHEN l_status = 0 THEN 'Y' END;
END;
