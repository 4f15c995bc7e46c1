<?xml version="1.0"?>
<rss version="2.0"><channel>
<title>Ada’s hives</title>
<link>http://ada.example/</link>
<item><title>Wintering the hives</title><link>http://ada.example/wintering</link><pubDate>Mon, 14 Dec 2026 09:00:00 GMT</pubDate></item>
<item><title>The last honey</title><link>http://ada.example/honey</link><pubDate>Tue, 08 Sep 2026 09:00:00 GMT</pubDate></item>
</channel></rss>
