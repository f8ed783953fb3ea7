// The start. Until all is drawn, the plain text stands.

byId('page').hidden = false;
if (facts.incident) showIncidentPage();
else showFabricPage();
drawAll();
byId('plain').hidden = true;
